-- Runs at every start of an armed Lua. It puts a handler in the place of the interpreter's own, which
-- lies on the stack of the C function that calls the script.
if _VERSION ~= "Lua 5.4" then return end
local debug, pcall, dofile, type, rawget, tostring = debug, pcall, dofile, type, rawget, tostring
local folder = debug.getinfo(1, "S").source:match("^@(.*[/\\])")

local log = os.getenv("GB_DEBUG") and package.loadlib(folder .. "../native/libgalaxy_brain.so", "gb_lua_log")

local function handler(thrown)
  if not pcall(function() dofile(folder .. "capture.lua")(folder, thrown) end) and log then log("the capture failed") end
  -- From here on, what the interpreter's handler does.
  if type(thrown) == "string" or type(thrown) == "number" then return (debug.traceback(tostring(thrown), 2)) end
  local describe = rawget(debug.getmetatable(thrown) or {}, "__tostring")
  local described = describe and describe(thrown)
  if type(described) == "string" then return described end
  return (debug.traceback("(error object is a " .. type(thrown) .. " value)", 2))
end

local theirs = os.getenv("GB_LUA_INIT") or os.getenv("LUA_INIT")
if theirs and theirs:sub(1, 1) == "@" then dofile(theirs:sub(2)) elseif theirs then assert(load(theirs, "=LUA_INIT"))() end

-- Each -e and -l is a call of its own, and so is the script.
local calls = arg and arg[-1] and 1 or 0
for position, word in pairs(arg or {}) do
  if (position < 0 or not arg[-1]) and word:match("^%-[el]") then calls = calls + 1 end
end

if log then log(debug.gethook() and "it is not armed: the program has a debug hook" or "armed " .. _VERSION) end
if not debug.gethook() then
  debug.sethook(function()
    if debug.getinfo(4, "") or not debug.getinfo(3, "") then return end
    for slot = 1, 8 do
      local _, found = debug.getlocal(3, slot)
      if type(found) == "function" and debug.getinfo(found, "S").what == "C" then debug.setlocal(3, slot, handler) break end
    end
    calls = calls - 1
    if calls <= 0 then debug.sethook() end
  end, "c")
end
