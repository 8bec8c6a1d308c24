low, middle, high = sorted(map(int, input().split()))
kinds = ["equilateral", "isosceles", "scalene"]
print("invalid" if low + middle <= high else kinds[len({low, middle, high}) - 1])
