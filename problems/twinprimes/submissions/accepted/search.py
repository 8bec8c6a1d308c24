import sys
from bisect import bisect_right
from itertools import compress

queries = [int(word) for word in sys.stdin.read().split()[1:]]
limit = max(queries) + 2
is_prime = bytearray(2) + bytearray([1]) * limit
for n in range(2, int(limit**0.5) + 2):
    is_prime[n * n :: n] = bytes(len(is_prime[n * n :: n]))
primes = list(compress(range(len(is_prime)), is_prime))
ends = [high for low, high in zip(primes, primes[1:]) if high - low <= 2]
print("\n".join(str(bisect_right(ends, m)) for m in queries))
