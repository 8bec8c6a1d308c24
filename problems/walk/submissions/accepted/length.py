from math import dist

points = [tuple(map(float, input().split())) for _ in range(int(input()))]
length = sum(map(dist, points, points[1:]))
print(length)
