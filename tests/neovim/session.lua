-- Run in `project` as `nvim --clean --headless -n -l ../session.lua`, with the server's path in SERVER.
-- It changes the buffer only, and fails with an error.

local function await(what, condition)
  assert(vim.wait(30000, condition, 10), 'timed out waiting for ' .. what)
end

local function expect(text, part)
  assert(text:find(part, 1, true), ('expected %q in:\n%s'):format(part, text))
end

local function buffer_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local function go_to(pattern)
  assert(vim.fn.search(pattern, 'w') > 0, 'found no ' .. pattern)
end

vim.lsp.config('slang-analyzer', {
  cmd = { vim.env.SERVER },
  filetypes = { 'shaderslang' },
  root_markers = { 'slang-analyzer.toml' },
})
vim.lsp.enable('slang-analyzer')
vim.cmd.edit('splat.slang')
local shader = vim.api.nvim_get_current_buf()

await('the diagnostic', function() return #vim.diagnostic.get(shader) > 0 end)
local diagnostics = vim.diagnostic.get(shader, { severity = vim.diagnostic.severity.ERROR })
assert(#diagnostics == 1, vim.inspect(diagnostics))
assert(diagnostics[1].code == 'E36107' and diagnostics[1].lnum == 11, vim.inspect(diagnostics))
expect(diagnostics[1].message, 'wgsl')

go_to('deposit(thread')
vim.lsp.buf.hover()
await('the hover', function() return vim.b[shader].lsp_floating_preview ~= nil end)
local hover = buffer_text(vim.api.nvim_win_get_buf(vim.b[shader].lsp_floating_preview))
for _, part in ipairs({ 'void deposit(uint cell, half amount)', 'Adds to one cell.', 'spirv', 'wgsl', 'InterlockedAddF16' }) do
  expect(hover, part)
end

go_to('InterlockedAddF16')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action) return vim.startswith(action.title, 'Use `InterlockedAddF16Emulated`') end,
})
await('the edit', function() return vim.bo[shader].modified end)
expect(buffer_text(shader), '    density.InterlockedAddF16Emulated(2 * cell, amount, before);')

-- The server has followed the edit if its finding names the new call.
await('the new diagnostic', function()
  return vim.iter(vim.diagnostic.get(shader)):any(function(it) return it.message:find('Emulated') end)
end)
print('session passed')
