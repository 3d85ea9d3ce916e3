-- Starts `weave lsp` for each of its languages. Set `vim.g.weave_command` or `vim.g.weave_settings` first.

---@type integer?
local client_id

--- Neovim 0.12 keeps lenses fresh by itself.
local function refresh_lenses()
  local codelens = vim.lsp.codelens --[[@as table]]
  if codelens.enable then
    codelens.enable(true, { bufnr = 0 })
  else
    codelens.refresh({ bufnr = 0 })
  end
end

local group = vim.api.nvim_create_augroup("weave", { clear = true })

local function attach()
  local config = {
    name = "weave",
    cmd = { vim.g.weave_command or "weave", "lsp" },
    root_dir = vim.fn.getcwd(),
    init_options = vim.g.weave_settings,
  }
  if vim.bo.filetype ~= "toml" then
    vim.bo.commentstring = "// %s"
  end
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
  local events = { "CursorHold", "InsertLeave", "TextChanged" }
  vim.api.nvim_clear_autocmds({ group = group, buffer = 0 })
  vim.api.nvim_create_autocmd(events, { group = group, buffer = 0, callback = refresh_lenses })
end

--- Sends a command of the server about the line of the cursor, from its first word on.
---@param name string
---@param on_result fun(result: any)
local function execute(name, on_result)
  local position = { line = vim.fn.line(".") - 1, character = #vim.fn.getline("."):match("^%s*") }
  local command = { command = name, arguments = { vim.uri_from_bufnr(0), position } }
  vim.lsp.buf_request(0, "workspace/executeCommand", command, function(problem, result)
    if problem then
      vim.notify(problem.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end)
end

local function show_woven()
  execute("weave.showWoven", function(woven)
    vim.cmd("hide edit " .. vim.fn.fnameescape(vim.uri_to_fname(woven.uri)))
  end)
end

--- Puts the steps of the first failure into the quickfix list.
local function list_steps()
  for _, diagnostic in ipairs(vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR })) do
    local steps = diagnostic.source == "weave check" and diagnostic.user_data.lsp.relatedInformation or {}
    local items = {}
    for _, step in ipairs(steps) do
      local file = vim.uri_to_fname(step.location.uri)
      table.insert(items, { filename = file, lnum = step.location.range.start.line + 1, text = step.message })
    end
    if #items > 0 then
      vim.fn.setqflist({}, " ", { title = diagnostic.message, items = items })
      vim.cmd("copen")
      return
    end
  end
  vim.notify("no check has a failure with steps")
end

vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = { "promela", "weave-aspect", "weave-environment", "toml" },
  callback = function()
    if vim.bo.filetype ~= "toml" or vim.fn.expand("%:t") == "weave.toml" then
      attach()
    end
  end,
})

local command = vim.api.nvim_create_user_command
command("WeaveWoven", show_woven, { desc = "Open the woven model" })
command("WeaveCheck", function() execute("weave.check", refresh_lenses) end, { desc = "Check what the cursor is on" })
command("WeaveCancel", function() execute("weave.cancelCheck", refresh_lenses) end, { desc = "Cancel a check" })
command("WeaveSteps", list_steps, { desc = "List the steps of a failure" })
