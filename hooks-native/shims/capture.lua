-- Describes a failure in core's protocol for shims. It reads raw, so no metamethod runs.
local values, handles, count = {}, {}, 0

local function handle(value)
  if type(value) == "table" and handles[value] then return handles[value] end
  count = count + 1
  values[count] = value
  if type(value) == "table" then handles[value] = count end
  return count
end

local LIST = {}
local function list(items) return setmetatable(items, LIST) end

local function json(data)
  if type(data) == "string" then
    return '"' .. string.gsub(data, '[%c"\\]', function(it) return string.format("\\u%04x", string.byte(it)) end) .. '"'
  elseif type(data) ~= "table" then
    return tostring(data)
  end
  local parts, is_list = {}, getmetatable(data) == LIST
  for key, value in (is_list and ipairs or pairs)(data) do parts[#parts + 1] = (is_list and "" or json(key) .. ":") .. json(value) end
  return string.format(is_list and "[%s]" or "{%s}", table.concat(parts, ","))
end

local function describe_table(value, most)
  local entries, items, length, is_list = list({}), list({}), 0, true
  for key, item in next, value do
    length = length + 1
    is_list = is_list and key == length
    if length <= most then entries[length], items[length] = list({ handle(key), handle(item) }), handle(item) end
    if is_list and length > most then length = rawlen(value) break end
  end
  local name = rawget(debug.getmetatable(value) or {}, "__name")
  local kind = type(name) == "string" and name or "table"
  if is_list and length > 0 then return { kind = "list", type = kind, length = length, items = items } end
  return { kind = "map", type = kind, length = length, entries = entries }
end

local function read(number, _, keys, chars)
  local value = values[number]
  local kind = math.type(value) or type(value)
  local is_module = false
  for _, module in next, package.loaded do is_module = is_module or (kind == "table" and rawequal(module, value)) end
  if kind == "string" then return json({ kind = "string", text = string.sub(value, 1, chars * 4), length = #value }) end
  if kind == "function" or is_module then return json({ kind = "definition", text = is_module and "<module>" or "<function>" }) end
  if kind == "table" then return json(describe_table(value, keys)) end
  local plain = ({ ["nil"] = "null", boolean = "bool", integer = "int", float = "float" })[kind]
  return json({ kind = plain or "unavailable", type = kind, text = plain and tostring(value) or kind })
end

-- Levels count from this function's caller.
local function variables(level, called)
  local named = list({})
  for _, source in ipairs({ { debug.getupvalue, called }, { debug.getlocal, level + 1 } }) do
    for index = 1, 255 do
      local name, value = source[1](source[2], index)
      if not name then break end
      if name ~= "_ENV" and string.match(name, "^[%a_]") then named[#named + 1] = list({ name, handle(value) }) end
    end
  end
  return named
end

local function globals()
  local named = list({})
  for name, value in next, _G do
    if type(name) == "string" and type(value) ~= "function" then named[#named + 1] = list({ name, handle(value) }) end
  end
  return named
end

return function(folder, thrown)
  if type(thrown) == "string" and string.match(thrown, "interrupted!$") then return end
  local frames, outer = list({}), globals()
  -- Above us are the handler, its protected call, and the function that it protects.
  for level = 5, 200 do
    local about = debug.getinfo(level, "Slnf")
    if not about then break end
    if about.currentline > 0 then
      local file = string.match(about.source, "^@(.*)") or "<" .. about.short_src .. ">"
      local is_library = string.match(file, "/share/lua/") or string.match(file, "lua_modules/")
      frames[#frames + 1] = {
        file = file, line = about.currentline, is_library = is_library ~= nil,
        ["function"] = about.name or (about.what == "main" and "<main>" or "<anonymous>"),
        variables = variables(level, about.func), outer = outer,
      }
    end
  end
  local argv = list({})
  for position = 0, type(arg) == "table" and rawlen(arg) or -1 do argv[#argv + 1] = type(arg[position]) == "string" and arg[position] or nil end
  local draft = {
    language = "lua", source = "message-handler", survived = false, process = { argv = argv, runtime = _VERSION },
    thrown = { type = "LuaError", value = handle(thrown), frames = frames },
  }
  package.loadlib(folder .. "../native/libgalaxy_brain.so", "gb_lua_capture")(json(draft), read)
end
