print(sum(k % 3 == 0 or k % 5 == 0 for k in range(1, int(input()) + 1)))
