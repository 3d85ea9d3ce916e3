-- Neovim takes every .asp file for an Active Server Page. Those start with a tag, as no aspect does.
local group = vim.api.nvim_create_augroup("weave_filetypes", { clear = true })

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  group = group,
  pattern = "*.asp",
  callback = function()
    if not vim.fn.getline(vim.fn.nextnonblank(1)):match("^%s*<") then
      vim.bo.filetype = "weave-aspect"
    end
  end,
})

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  group = group,
  pattern = { "*.pml", "*.prom", "*.promela" },
  command = "set filetype=promela",
})

-- A list of settings starts with a `#` comment or with `NAME=`.
vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  group = group,
  pattern = "?*.env",
  callback = function()
    local first = vim.fn.getline(vim.fn.nextnonblank(1)):gsub("^export ", "")
    if not (first:match("^#") or first:match("^[%w_]+=")) then
      vim.bo.filetype = "weave-environment"
    end
  end,
})
