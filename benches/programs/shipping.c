int subject(long weight, long distance, long coupon) {
    if (3 * weight + 17 == distance) {
        if (coupon - distance == 48611) return 0;
        return 1;
    }
    if (weight > 900000 && weight < 900004) return 2;
    return coupon % 9973 == 4242 ? 3 : 4;
}
