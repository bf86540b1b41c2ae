package lang

import (
	"cmp"
	"strings"

	"github.com/iris/iris/analysis/internal/facts"
	"github.com/iris/iris/analysis/internal/syntax"
)

// pythonLibrary is the standard library of Python 3.11 to 3.14, less the names that start with an underscore.
var pythonLibrary = wordSet(`abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb
	binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys
	compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses
	dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler
	fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib
	grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json
	keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib
	msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev
	pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty
	pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter
	runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver
	spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau
	symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit
	tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata
	unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp
	zipfile zipimport zlib zoneinfo`)

// bindTarget binds each name that an assignment, a loop or a parameter sets.
func (w *pythonWalker) bindTarget(n syntax.Node) {
	switch n.Kind() {
	case "identifier":
		w.Bind(n.Text(), "")
	case "default_parameter", "typed_default_parameter", "typed_parameter":
		w.bindTarget(n.First())
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern", "as_pattern_target", "tuple":
		for child := range n.Children() {
			w.bindTarget(child)
		}
	}
}

func (w *pythonWalker) importStatement(n syntax.Node) {
	from := n.Field("module_name").Text()
	if from != "" {
		w.addImport(from, n)
	}
	for child := range n.Children() {
		if child.Role() != "name" {
			w.visit(child)
			continue
		}
		name, alias := child.Text(), child.Field("alias").Text()
		if alias != "" {
			name = child.Field("name").Text()
		}
		top, _, _ := strings.Cut(name, ".")
		switch {
		case from != "":
			w.Bind(cmp.Or(alias, name), from+"."+name)
		case alias != "":
			w.addImport(name, n)
			w.Bind(alias, name)
		default:
			w.addImport(name, n)
			w.Bind(top, top)
		}
	}
}

func (w *pythonWalker) addImport(module string, n syntax.Node) {
	top, _, _ := strings.Cut(module, ".")
	if pythonLibrary[top] || strings.HasPrefix(top, "_") {
		top = ""
	}
	w.Imports = append(w.Imports, facts.Import{Module: module, At: n.Start(), Package: top})
}

// pythonExports gives __all__ or, where there is none, the public names that the module itself defines.
func pythonExports(module syntax.Node) []string {
	var names []string
	for statement := range module.Children() {
		if statement.Kind() == "decorated_definition" {
			statement = statement.Field("definition")
		}
		name := statement.Field("name")
		if first := statement.First(); first.Kind() == "assignment" {
			if name = first.Field("left"); name.Text() == "__all__" {
				names = nil
				for item := range first.Field("right").Children() {
					if item.Kind() == "string" {
						names = append(names, item.Child("string_content").Text())
					}
				}
				return names
			}
		}
		if name.Kind() == "identifier" && !strings.HasPrefix(name.Text(), "_") {
			names = append(names, name.Text())
		}
	}
	return names
}
