import java.util.Scanner;

public class Twins {
    public static void main(String[] arguments) {
        int limit = 1_000_000, previous = -10;
        boolean[] composite = new boolean[limit + 1];
        int[] pairs = new int[limit + 1];
        for (int n = 2; n <= limit; n++) {
            pairs[n] = pairs[n - 1];
            if (composite[n]) continue;
            if (n - previous <= 2) pairs[n]++;
            previous = n;
            for (long multiple = (long) n * n; multiple <= limit; multiple += n) composite[(int) multiple] = true;
        }
        Scanner in = new Scanner(System.in);
        StringBuilder out = new StringBuilder();
        for (int queries = in.nextInt(); queries > 0; queries--) out.append(pairs[in.nextInt()]).append('\n');
        System.out.print(out);
    }
}
