name: ruff_check writes nothing
server:
  command: node
  args: [dist/assay.js, --root, "{{fixture}}/project"]
assert:
  tool: ruff_check
  expect:
    structured: { $.status: passed }
    file_unchanged: ["{{fixture}}/project/test_prices.py"]
    file_not_exists: ["{{fixture}}/project/.ruff_cache"]
