-- For Neovim 0.11 and later. Copy this file into the `plugin` folder of your configuration.

-- Neovim's `slang` is another language, S-Lang.
vim.filetype.add({ extension = { slangh = 'shaderslang' } })

vim.lsp.config('slang-analyzer', {
  cmd = { 'slang-analyzer' },
  filetypes = { 'shaderslang' },
  root_markers = { 'slang-analyzer.toml', 'slangdconfig.json', '.git' },
})
vim.lsp.enable('slang-analyzer')
