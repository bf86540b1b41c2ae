package secret

import (
	"regexp"
	"sync"
)

// A format is a kind of credential that can be told from its own characters.
type format struct {
	name string
	// prefixes are what a match starts with. The pattern is tried only where one of them stands.
	prefixes []string
	// pattern is anchored at the prefix. Its first group, if it has one, is the secret part.
	pattern func() *regexp.Regexp
	// midWord allows a letter or digit before the prefix.
	midWord bool
}

func newFormat(name, pattern string, prefixes ...string) format {
	return format{name: name, prefixes: prefixes, pattern: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + pattern + `)`)
	})}
}

func (f format) anywhere() format {
	f.midWord = true
	return f
}

const (
	privateKey  = "private key"
	urlPassword = "password in a URL"
)

var formats = []format{
	newFormat("AWS access key", `(?:AKIA|ASIA)[A-Z0-9]{16}\b`, "AKIA", "ASIA"),
	newFormat("GitHub token", `gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	newFormat("GitLab token", `gl(?:pat|rt|dt|ptt)-[\w-]{20,255}`, "glpat-", "glrt-", "gldt-", "glptt-"),
	newFormat("Slack token", `xox[abprs]-\d{6,}-[A-Za-z0-9-]{10,255}`, "xox"),
	newFormat("Slack webhook", `hooks\.slack\.com/services/T\w{6,}/B\w{6,}/(\w{20,255})`, "hooks.slack.com/"),
	newFormat("Stripe key", `[sr]k_(?:live|test)_[A-Za-z0-9]{20,255}`, "sk_live_", "rk_live_", "sk_test_", "rk_test_"),
	newFormat("Stripe webhook secret", `whsec_[A-Za-z0-9+/]{32,255}`, "whsec_"),
	newFormat("Google API key", `AIza[\w-]{35}`, "AIza"),
	newFormat("Google OAuth client secret", `GOCSPX-[\w-]{28}`, "GOCSPX-"),
	newFormat("Anthropic key", `sk-ant-[a-z]+\d\d-[\w-]{32,255}`, "sk-ant-"),
	newFormat("OpenAI key", `sk-(?:proj|svcacct|admin)-[\w-]{40,255}|sk-[A-Za-z0-9]{48}\b`, "sk-"),
	newFormat("npm token", `npm_[A-Za-z0-9]{36}\b`, "npm_"),
	newFormat("PyPI token", `pypi-AgE[\w-]{50,1000}`, "pypi-AgE"),
	newFormat("SendGrid key", `SG\.[\w-]{22}\.[\w-]{43}`, "SG."),
	newFormat("Hugging Face token", `hf_[A-Za-z0-9]{34}\b`, "hf_"),
	newFormat("DigitalOcean token", `do[opr]_v1_[a-f0-9]{64}`, "dop_v1_", "doo_v1_", "dor_v1_"),
	newFormat("Shopify token", `shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}`, "shpat_", "shpca_", "shppa_", "shpss_"),
	newFormat("Iris credential", `iris_(?:device|token)_[A-Z2-7]{52}`, "iris_device_", "iris_token_"),
	newFormat("JSON Web Token", `eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`, "eyJ"),
	// Between the header and the key may stand line breaks, their escapes, the quotes and plus
	// signs of a concatenation, and an encrypted key's own headers.
	newFormat(privateKey, `-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,]|\\[rn]|[A-Z][\w-]+: [^\n\\"']*)*`+
		`([A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s"',]|\\[rn])*)`, "-----BEGIN ").anywhere(),
	// With one slash too, which is what cleaning a path makes of a URL.
	newFormat(urlPassword, "://?[^\\s:/?#@\"'`]{0,100}:([^\\s/?#@\"'`]{3,200})@[\\w\\[]", ":/").anywhere(),
}
