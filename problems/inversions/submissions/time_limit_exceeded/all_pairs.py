n, s, m = map(int, input().split())
seen, count = {}, 0
for _ in range(n):
    for value, times in seen.items():
        if value > s:
            count += times
    seen[s] = seen.get(s, 0) + 1
    s = s * 48271 % m
print(count)
