a, b, c = sorted(map(int, input().split()))
if a + b <= c:
    print("invalid")
else:
    print(["equilateral", "isosceles", "scalene"][len({a, b, c}) - 1])
