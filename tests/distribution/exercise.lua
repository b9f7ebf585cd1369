-- Works the interpreter's loop, its errors, coroutines and collector, and its libraries, against known answers.
local function check(found, wanted) assert(found == wanted, ("%s is not %s"):format(found, wanted)) end

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
check(fibonacci(24), 46368)

local composite, primes = {}, 0
for i = 2, 100000 do
  if not composite[i] then
    primes = primes + 1
    for j = i * i, 100000, i do composite[j] = true end
  end
end
check(primes, 9592)

check(math.maxinteger + 1, math.mininteger)
check(-7 // 2, -4)
check(-7 % 3, 2)
check(5.5 % -2, -0.5)
check(1 << 63 >> 62, 2)
check(2 ^ 53 == (1 << 53) + 1, false)
check(math.tointeger(2 ^ 62), 1 << 62)
check(math.mininteger < -2 ^ 63, false)
check(0 / 0 < 1, false)
check(("%.14g %5d %a %q"):format(1 / 3, -12, 0.75, "a\n"), '0.33333333333333   -12 0x1.8p-1 "a\\\n"')
check(tonumber("0x.8p1") + tonumber("z", 36), 36.0)

check(("hello world"):gsub("(%w+) (%w+)", "%2 %1"), "world hello")
check(("f(a(b)c)d"):match("%b()"), "(a(b)c)")
check(string.pack(">i3<d", -2, 1.0), "\xff\xff\xfe\0\0\0\0\0\0\xf0\x3f")
check(utf8.len(utf8.char(72, 228, 8364, 0x10FFFF)), 4)

local numbers = {}
for i = 1, 5000 do numbers[i] = i * 2654435761 % 5003 end
table.sort(numbers, function(a, b) return a > b end)
for i = 2, #numbers do assert(numbers[i - 1] > numbers[i]) end

local closed = 0
local function descend(depth)
  local guard <close> = setmetatable({}, {__close = function() closed = closed + 1 end})
  if depth == 0 then error({code = 7}) end
  descend(depth - 1)
end
check(select(2, pcall(descend, 50)).code, 7)
check(closed, 51)
local function overflow() return 1 + overflow() end
assert(select(2, pcall(overflow)):find("stack overflow"))

local sum = 0
for square in coroutine.wrap(function() for i = 1, 100 do pcall(coroutine.yield, i * i) end end) do sum = sum + square end
check(sum, 338350)

for _, mode in ipairs({"generational", "incremental"}) do
  collectgarbage(mode)
  local weak, finalized = setmetatable({}, {__mode = "v"}), 0
  for i = 1, 20000 do weak[i] = setmetatable({tostring(i)}, {__gc = function() finalized = finalized + 1 end}) end
  collectgarbage()
  collectgarbage()
  assert(finalized >= 19999 and #weak <= 1)
end

check(load(string.dump(load("local a, b = ... ; goto done ; ::done:: return a * b .. ''")))(6, 7), "42")
print("passed")
