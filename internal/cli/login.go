package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/iris/iris/internal/audit"
)

type loginOptions struct {
	local                   bool
	licenceFile, issuerKeys string
}

const waysToSignIn = `say how to sign in:
  iris auth login --local                                a self-issued Pro licence, for one person
  iris auth login --licence-file F --issuer-keys JWKS    a licence from your organisation`

func (a *app) loginCommand() *cobra.Command {
	var options loginOptions
	command := &cobra.Command{
		Use:     "login",
		Short:   "Sign in; running servers see it on their next call",
		Example: "  iris auth login --local\n  iris auth login --licence-file dev.licence --issuer-keys acme.jwks",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.login(options); err != nil {
				if options != (loginOptions{}) {
					a.recordOrWarn(audit.Auth{Action: "login", Refused: err.Error()})
				}
				return err
			}
			a.recordOrWarn(authEvent("login", a.signIn.Facts()))
			return a.showStatus(command, showSignIn)
		},
	}
	command.Flags().BoolVar(&options.local, "local", false, "issue yourself a Pro licence, with no server")
	command.Flags().StringVar(&options.licenceFile, "licence-file", "", "sign in with this licence `file`")
	command.Flags().StringVar(&options.issuerKeys, "issuer-keys", "", "the issuer's JWKS `file`, which the first sign-in pins")
	command.MarkFlagsMutuallyExclusive("local", "licence-file")
	command.MarkFlagsMutuallyExclusive("local", "issuer-keys")
	return command
}

func (a *app) login(options loginOptions) error {
	if options == (loginOptions{}) && isTerminal(a.in) {
		options = a.askHowToSignIn()
	}
	if options.local {
		_, err := a.signIn.LoginLocal()
		return err
	}
	if options.licenceFile == "" {
		return errors.New(waysToSignIn)
	}
	licence, err := readSmallFile(options.licenceFile)
	var keys []byte
	if err == nil && options.issuerKeys != "" {
		keys, err = readSmallFile(options.issuerKeys)
	}
	if err == nil {
		_, err = a.signIn.LoginFile(licence, keys)
	}
	return err
}

func (a *app) askHowToSignIn() loginOptions {
	lines := bufio.NewScanner(a.in)
	ask := func(question string) string {
		fmt.Fprint(a.errOut, question)
		lines.Scan()
		return strings.TrimSpace(lines.Text())
	}
	switch ask("How do you want to sign in?\n  1  Just me, with a self-issued Pro licence\n  2  With a licence file from my organisation\nChoice: ") {
	case "1":
		return loginOptions{local: true}
	case "2":
		return loginOptions{licenceFile: ask("Licence file: "), issuerKeys: ask("The issuer's JWKS file (empty if you have signed in there before): ")}
	}
	return loginOptions{}
}

func readSmallFile(path string) ([]byte, error) {
	const limit = 256 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(content) > limit {
		return nil, fmt.Errorf("%s is larger than %d KB, so it is no licence or key file", path, limit>>10)
	}
	return content, err
}
