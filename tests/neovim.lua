-- What a user does in Neovim: open, break, see the diagnostic, mend, see it clear, and check a goal.

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(20000, holds, 10), "gave up waiting until " .. what)
end

---@param line integer from 0
---@param text string
local function set_line(line, text)
  vim.api.nvim_buf_set_lines(0, line, line + 1, true, { text })
end

--- The goal fails at a line of the model, and passes once that is mended.
local function check_a_goal()
  local told = {}
  vim.lsp.handlers["window/showMessage"] = function(_, message) table.insert(told, message.message) end
  vim.fn.writefile({ "byte n;", "init {", "  n = 2;", "  assert(n < 2)", "}" }, "small.pml")
  vim.fn.writefile({ 'model "small.pml"', "search safety" }, "small.asp")
  vim.cmd("hide edit small.pml | hide edit small.asp | WeaveCheck")
  await("the check fails", function() return told[1] == "small.asp: fail" end)
  local model = vim.fn.bufnr("small.pml")
  await("the failure shows", function() return #vim.diagnostic.get(model) == 1 end)
  assert(vim.diagnostic.get(model)[1].lnum == 3, vim.inspect(vim.diagnostic.get(model)))
  await("the lens tells it", function()
    local lens = vim.lsp.codelens.get(vim.fn.bufnr("small.asp"))[1]
    return lens ~= nil and lens.command.title == "Check again (fail)"
  end)

  vim.cmd("WeaveSteps")
  vim.cmd("cfirst | cclose")
  assert(vim.fn.bufnr() == model and vim.fn.line(".") == 3, vim.inspect(vim.fn.getqflist()))
  set_line(2, "  n = 1;")
  await("the failure goes stale", function() return #vim.diagnostic.get(model) == 0 end)
  vim.cmd("hide edit small.asp | WeaveCheck")
  await("the check passes", function() return told[2] == "small.asp: pass" end)
end

local function steps()
  vim.cmd("edit goal.asp")
  assert(vim.bo.filetype == "weave-aspect", vim.bo.filetype)
  set_line(3, "/* 😀 */ after : counted() {# cuont++ #}")
  await("the error shows", function() return #vim.diagnostic.get(0) == 1 end)
  local shown = vim.diagnostic.get(0)[1]
  assert(vim.fn.getline(shown.lnum + 1):sub(shown.col + 1, shown.end_col) == "cuont", vim.inspect(shown))

  vim.cmd("write | compiler weave | silent make model.pml goal.asp")
  local listed = vim.fn.getqflist()[1]
  assert(listed.valid == 1 and listed.lnum == 4 and listed.type == "e", vim.inspect(listed))

  set_line(3, "after : counted() {# count++ #}")
  await("the error clears", function() return #vim.diagnostic.get(0) == 0 end)

  vim.cmd("write | WeaveWoven")
  await("the woven model opens", function() return vim.bo.filetype == "promela" end)
  assert(vim.fn.search("count++", "nw") > 0)

  vim.cmd("edit page.asp")
  assert(vim.bo.filetype ~= "weave-aspect")

  vim.cmd("edit new.env")
  set_line(0, "clas Task[2] { }")
  await("the description has its error", function() return #vim.diagnostic.get(0) == 1 end)

  check_a_goal()
end

local is_well, problem = pcall(steps)
io.stdout:write(is_well and "all steps passed" or tostring(problem), "\n")
vim.cmd(is_well and "qall!" or "cquit")
