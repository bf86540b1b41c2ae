package upstream

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/iris/iris/internal/secret"
	"github.com/iris/iris/internal/text"
)

// A Tool is a server's, as Iris lists it.
type Tool struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	// Annotations are the server's own claims, on which no decision rests.
	Annotations *mcp.ToolAnnotations

	own string
	// takes holds the names of its arguments. With takesAny it has others too.
	takes    []string
	takesAny bool
}

// LeftOut is a tool that a client would choke on.
type LeftOut struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

type catalogue struct {
	tools   []Tool
	leftOut []LeftOut
}

const (
	longestName        = 64
	longestDescription = 2000
	largestSchema      = 64 << 10
	mostTools          = 500
	// SessionKey is the argument that Iris adds to every tool, and keeps for itself.
	SessionKey = "session_key"
)

func catalogueOf(server string, listed []json.RawMessage, m masker) (c catalogue) {
	for _, raw := range listed {
		tool, err := toolOf(server, raw, m)
		if _, taken := c.find(tool.Name); err == nil && taken {
			err = errors.New("another tool has its name")
		} else if err == nil && len(c.tools) == mostTools {
			err = fmt.Errorf("the server has over %d tools", mostTools)
		}
		if err != nil {
			c.leftOut = append(c.leftOut, LeftOut{text.Shorten(tool.Name, 2*longestName), text.Shorten(m.text(err.Error()), 200)})
		} else {
			c.tools = append(c.tools, tool)
		}
	}
	return c
}

func (c catalogue) find(name string) (Tool, bool) {
	at := slices.IndexFunc(c.tools, func(tool Tool) bool { return tool.Name == name })
	if at < 0 {
		return Tool{}, false
	}
	return c.tools[at], true
}

// toolOf drops any outputSchema, since some clients would validate a refusal against it.
func toolOf(server string, raw json.RawMessage, m masker) (tool Tool, err error) {
	err = json.Unmarshal(raw, &tool)
	tool.own, tool.Name = tool.Name, server+Separator+plainName(tool.Name)
	tool.Title, tool.Description = m.text(tool.Title), text.Shorten("Pro. "+m.text(tool.Description), longestDescription)
	switch {
	case err != nil || tool.own == "":
		return tool, errors.New("its declaration is malformed")
	case len(tool.Name) > longestName:
		return tool, fmt.Errorf("its name would be over %d characters", longestName)
	}
	if err := tool.adoptSchema(); err != nil {
		return tool, fmt.Errorf("its inputSchema is bad: %w", err)
	}
	return tool, nil
}

func (t *Tool) adoptSchema() error {
	var schema jsonschema.Schema
	if len(t.InputSchema) > largestSchema {
		return fmt.Errorf("it is over %d KB", largestSchema>>10)
	}
	if json.Unmarshal(t.InputSchema, &schema) != nil || schema.Type != "object" {
		return errors.New(`it is no JSON Schema of type "object"`)
	}
	if err := checkTypes(&schema); err != nil {
		return err
	}
	top, properties := object{}, object{}
	_, _ = json.Unmarshal(t.InputSchema, &top), json.Unmarshal(top["properties"], &properties) // they were read above
	t.takes = slices.Sorted(maps.Keys(properties))
	t.takesAny = len(properties) == 0 && top["additionalProperties"] == nil || top["additionalProperties"] != nil && string(top["additionalProperties"]) != "false" ||
		len(schema.PatternProperties)+len(schema.AnyOf)+len(schema.OneOf)+len(schema.AllOf)+len(schema.Ref) > 0
	if properties = maps.Collect(maps.All(properties)); properties[SessionKey] == nil {
		properties[SessionKey] = json.RawMessage(`{"type":"string","description":"Groups calls in the audit log."}`)
	}
	top["properties"] = encode(properties)
	t.InputSchema = encode(top)
	return nil
}

var jsonTypes = []string{"", "object", "array", "string", "number", "integer", "boolean", "null"}

// checkTypes looks for the fault over which a client refuses every tool of a list, ours among them.
func checkTypes(schema *jsonschema.Schema) error {
	if schema == nil {
		return nil
	}
	for _, name := range append(schema.Types, schema.Type) {
		if !slices.Contains(jsonTypes, name) {
			return fmt.Errorf("%q is no type", name)
		}
	}
	inner := slices.Concat(schema.AnyOf, schema.OneOf, schema.AllOf, schema.PrefixItems, []*jsonschema.Schema{schema.Items, schema.AdditionalProperties})
	for _, named := range []map[string]*jsonschema.Schema{schema.Properties, schema.Defs, schema.Definitions} {
		inner = slices.AppendSeq(inner, maps.Values(named))
	}
	for _, each := range inner {
		if err := checkTypes(each); err != nil {
			return err
		}
	}
	return nil
}

// An ArgumentError is the caller's to mend.
type ArgumentError struct{ Reason, Remedy string }

func (e *ArgumentError) Error() string { return e.Reason }

// accept refuses a name that the tool does not declare. Some servers read "Path" as "path", which a policy would not.
func (t Tool) accept(arguments object) (object, error) {
	accepted := object{}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		switch isAlike := slices.ContainsFunc(t.takes, func(own string) bool { return strings.EqualFold(own, name) }); {
		case slices.Contains(t.takes, name):
		case name == SessionKey || name == "wait_for_previous": // Gemini CLI adds the second to every tool
			continue
		case isAlike || !t.takesAny:
			names := append(slices.Clip(t.takes), SessionKey)
			return nil, &ArgumentError{
				fmt.Sprintf("%s has no argument %q; the nearest is %q.", t.Name, secret.Excerpt(name, 60), text.Nearest(name, names)), "Its arguments are " + strings.Join(names, ", ") + ".",
			}
		}
		accepted[name] = arguments[name]
	}
	return accepted, nil
}
