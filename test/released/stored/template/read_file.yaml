# One assertion to a file. The name is what a report shows.
name: read_text_file gives the greeting

# How to start your server. {{fixture}} is a fresh copy of the --fixture folder.
server:
  command: npx
  args: ["-y", "@modelcontextprotocol/server-filesystem", "{{fixture}}"]

# The call, and what must hold for its result.
assert:
  tool: read_text_file
  args:
    path: "{{fixture}}/hello.txt"
  expect:
    not_error: true
    contains: ["Hello, world!"]
