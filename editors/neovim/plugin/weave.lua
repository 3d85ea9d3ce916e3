-- Starts `weave lsp` for each of its languages. Set `vim.g.weave_command` or `vim.g.weave_settings` first.

---@type integer?
local client_id

local function attach()
  local config = {
    name = "weave",
    cmd = { vim.g.weave_command or "weave", "lsp" },
    root_dir = vim.fn.getcwd(),
    init_options = vim.g.weave_settings,
  }
  vim.bo.commentstring = "// %s"
  if vim.lsp.start then
    client_id = vim.lsp.start(config)
  else
    ---@diagnostic disable-next-line: deprecated
    client_id = client_id or vim.lsp.start_client(config)
    vim.lsp.buf_attach_client(0, assert(client_id))
  end
  if vim.lsp.inlay_hint then
    vim.lsp.inlay_hint.enable(true, { bufnr = 0 })
  end
end

local function show_woven()
  local position = { line = vim.fn.line(".") - 1, character = 0 }
  local command = { command = "weave.showWoven", arguments = { vim.uri_from_bufnr(0), position } }
  vim.lsp.buf_request(0, "workspace/executeCommand", command, function(problem, woven)
    if problem then
      vim.notify(problem.message, vim.log.levels.ERROR)
    else
      vim.cmd("hide edit " .. vim.fn.fnameescape(vim.uri_to_fname(woven.uri)))
    end
  end)
end

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("weave", { clear = true }),
  pattern = { "promela", "weave-aspect", "weave-environment" },
  callback = attach,
})

vim.api.nvim_create_user_command("WeaveWoven", show_woven, { desc = "Open the woven model" })
