-- `:compiler weave`, then `:make model.pml goal.asp`.
vim.b.current_compiler = "weave"
vim.bo.makeprg = vim.fn.shellescape(vim.g.weave_command or "weave") .. " --message-format short -o /dev/null"
vim.bo.errorformat = "%f:%l:%c: %trror: %m,%f:%l:%c: %tarning: %m,%f:%l:%c: %tote: %m,weave: %trror: %m"
