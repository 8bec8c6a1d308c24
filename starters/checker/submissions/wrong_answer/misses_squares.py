from math import isqrt

n = int(input())
print(next((d for d in range(2, isqrt(n)) if n % d == 0), "prime"))
