package protocol

import "testing"

func TestServerURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://Iris.Acme.example:443/": "https://iris.acme.example",
		"http://127.0.0.1:8080":          "http://127.0.0.1:8080",
		"http://[::1]:8080":              "http://[::1]:8080",
		"http://localhost":               "http://localhost",
		"http://iris.acme.example":       "",
		"http://localhost.acme.example":  "",
		"http://127.0.0.1.acme.example":  "",
		"https://me:pw@acme.example":     "",
		"https://acme.example/iris":      "",
		"iris.acme.example":              "",
		"file:///etc":                    "",
	} {
		if got, err := ServerURL(address); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", address, got, err)
		}
	}
}
