# The server "files" may write only Markdown.
package iris.policy

deny contains "Through the files server, agents write only Markdown." if {
	input.call.server == "files"
	not _reads
	not _writes_markdown
}

# Naming the tools that read keeps a new one that writes from slipping through.
_reads if regex.match(`^files__(read_|list_|search_|get_|directory_tree$)`, input.call.tool)

_writes_markdown if {
	input.call.tool in {"files__write_file", "files__edit_file"}
	endswith(input.call.arguments.path, ".md")
}
