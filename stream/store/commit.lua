-- Applies one batch. Scripts do not roll back, so every check comes before the first write.
local expected, plan = ARGV[4], cmsgpack.unpack(ARGV[5])
local written, authors, appended, patches, tags, text = unpack(ARGV, 6, 11)
local FIRST_REJECTION = 12

if redis.call('EXISTS', PAUSE) == 1 then return 'paused' end
local behind, arrived = false, #plan.cursors > 0
for _, cursor in ipairs(plan.cursors) do
  local name, before, after = unpack(cursor)
  local stored = redis.call('HGET', CURSORS, name) or ''
  behind = behind or stored ~= before
  arrived = arrived and stored == after
end
-- The cursors are already past this batch when its first reply was lost.
if arrived then return 'applied' end
if behind then return 'moved' end
local untouched = last_write() == plan.last_write
if not untouched and redis.sha1hex(table.concat(look_up())) ~= expected then return 'stale' end

-- A full server refuses a script at its first write or not at all, provided that this write needs memory.
redis.call('HSET', META, 'last-write', plan.batch)

local function write(table_name, start, bytes)
  each_page(table_name, start, #bytes, function(page, offset, done, part)
    if redis.call('HSET', PAGE_VERSIONS, page, plan.batch) == 1 then
      -- Made at full size, because a growing string reserves twice its length.
      redis.call('SETRANGE', PAGE .. page, PAGE_BYTES - 1, '\0')
    end
    redis.call('SETRANGE', PAGE .. page, offset, string.sub(bytes, done + 1, done + part))
  end)
end

local function append(table_name, bytes)
  local start = redis.call('HINCRBY', META, table_name, #bytes) - #bytes
  write(table_name, start, bytes)
  return start
end

local function set_fields(key, fields)
  for first = 1, #fields, CHUNK do
    redis.call('HSET', key, unpack(fields, first, math.min(first + CHUNK - 1, #fields)))
  end
end

for position, row in ipairs(plan.patched_rows) do
  write('mentions', row * ROW_BYTES, string.sub(patches, (position - 1) * ROW_BYTES + 1, position * ROW_BYTES))
end

local row, entries, revisions = append('mentions', appended) / ROW_BYTES, {}, plan.revisions
for position, count in ipairs(plan.row_counts) do
  entries[2 * position - 1] = key_at(written, position)
  entries[2 * position] = struct.pack(ENTRY, row, count, revisions[position])
  row = row + count
end
set_fields(POSTS, entries)
append('tags', tags)

local author_fields = {}
for position, name in ipairs(plan.author_names) do
  author_fields[2 * position - 1] = key_at(authors, position)
  author_fields[2 * position] = name
end
set_fields(AUTHORS, author_fields)
set_fields(NAMES, plan.names)

for _, increment in ipairs(plan.increments) do
  redis.call('HINCRBY', unpack(increment))
end
redis.call('EXPIRE', plan.ledger_key, plan.ledger_seconds)

if #text > 0 then redis.call('SET', plan.text_key, text, 'PX', plan.text_ms) end
for _, wiped in ipairs(plan.wiped_text) do
  local key, start, length = unpack(wiped)
  if redis.call('EXISTS', key) == 1 then
    redis.call('SETRANGE', key, start, string.rep('\0', length))
    redis.call('HSET', META, 'erased', 1)
  end
end

for position, rejection in ipairs(plan.rejections) do
  local id, key = unpack(rejection)
  redis.call('SET', key, ARGV[FIRST_REJECTION + position - 1], 'PX', plan.text_ms)
  redis.call('ZADD', REJECTIONS, plan.now + plan.text_ms, id)
end
redis.call('ZREMRANGEBYSCORE', REJECTIONS, 0, plan.now)

for _, cursor in ipairs(plan.cursors) do
  redis.call('HSET', CURSORS, cursor[1], cursor[3])
end
return 'applied'
