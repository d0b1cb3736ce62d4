-- What is stored for a batch's posts. commit.lua is appended to this, to check that it still holds.
local META, POSTS, PAGE_VERSIONS, NAMES, AUTHORS, CURSORS, REJECTIONS, PAUSE, PAGE = unpack(KEYS)
local PAGE_BYTES, ROW_BYTES, looked_up = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local ENTRY = '<I4I2i8' -- first row, row count, revision
local CHUNK = 4000 -- unpack fails near 8,000 values

local function key_at(packed, position)
  return string.sub(packed, 8 * position - 7, 8 * position)
end

-- Calls visit(page name, offset in the page, bytes before, length) for each page that a range touches.
local function each_page(table_name, start, length, visit)
  local done = 0
  while done < length do
    local offset = (start + done) % PAGE_BYTES
    local part = math.min(length - done, PAGE_BYTES - offset)
    visit(table_name .. ':' .. math.floor((start + done) / PAGE_BYTES), offset, done, part)
    done = done + part
  end
end

local function last_write()
  return redis.call('HGET', META, 'last-write') or ''
end

-- The spam list's version, then key, entry and rows as one string for each post that is known.
local function look_up()
  local states = { redis.call('HGET', META, 'spam') or '' }
  local total = #looked_up / 8
  for first = 1, total, CHUNK do
    local keys = {}
    for position = first, math.min(first + CHUNK - 1, total) do
      keys[position - first + 1] = key_at(looked_up, position)
    end
    for position, entry in ipairs(redis.call('HMGET', POSTS, unpack(keys))) do
      if entry then
        local state = keys[position] .. entry
        local row, count = struct.unpack(ENTRY, entry)
        each_page('mentions', row * ROW_BYTES, count * ROW_BYTES, function(page, offset, _, part)
          state = state .. redis.call('GETRANGE', PAGE .. page, offset, offset + part - 1)
        end)
        states[#states + 1] = state
      end
    end
  end
  return states
end
