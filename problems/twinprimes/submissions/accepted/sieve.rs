use std::fmt::Write;

// Beyond (2, 3) and (3, 5), every pair is (6k - 1, 6k + 1), so it is enough to sieve k.
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let queries: Vec<usize> = input.split_ascii_whitespace().skip(1).map(|word| word.parse().unwrap()).collect();
    let largest = queries.iter().copied().max().unwrap_or(0);
    let mut is_pair = vec![true; largest / 6 + 1];
    let is_prime = |n: usize| (2..).take_while(|d| d * d <= n).all(|d| n % d != 0);
    for prime in (5..).take_while(|p| p * p <= largest).filter(|&p| is_prime(p)) {
        // The prime is 6j - 1 or 6j + 1, and divides 6k - 1 or 6k + 1 exactly when k is j or -j modulo itself.
        let j = (prime + 1) / 6;
        for first in [prime + j, prime - j] {
            is_pair.iter_mut().skip(first).step_by(prime).for_each(|pair| *pair = false);
        }
    }
    let mut ends = vec![3, 5];
    ends.extend((1..is_pair.len()).filter(|&k| is_pair[k]).map(|k| 6 * k + 1));
    let mut output = String::new();
    for m in queries {
        writeln!(output, "{}", ends.partition_point(|&end| end <= m)).unwrap();
    }
    print!("{output}");
}
