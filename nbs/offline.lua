-- Runs after rendering. Quarto takes any HTML output for a widget, and makes its page load jQuery
-- and RequireJS from the network. Our outputs are plain tables, so those scripts go.
for path in (os.getenv("QUARTO_PROJECT_OUTPUT_FILES") or ""):gmatch("[^\n]+%.html") do
  local file = assert(io.open(path))
  local page = file:read("a")
  file:close()
  for _, library in ipairs({ "jquery", "requirejs" }) do
    page = page:gsub('<script src="https://[^"]*/' .. library .. '@[^>]*></script>', "")
  end
  page = page:gsub("<script[^>]*>define%('jquery'.-</script>", "")
  assert(io.open(path, "w")):write(page):close()
end
