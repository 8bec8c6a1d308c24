from math import hypot

x, y = map(int, input().split())
print(f"{hypot(x, y):.2f}")
