a, b, c = sorted(map(int, input().split()))
if a + b < c or a == 0:
    print("invalid")
else:
    print(["equilateral", "isosceles", "scalene"][len({a, b, c}) - 1])
