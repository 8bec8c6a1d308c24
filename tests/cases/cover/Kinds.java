package shop;

import java.util.List;

public class Kinds {
    static int calls;

    int mixed(double x, boolean flag, char letter) {
        Integer boxed = 1000, same = 1000;
        int assigned;
        if (x * 2 == 1.5 && (assigned = 1) > 0) return assigned;
        if (flag && letter == 'q' && boxed != same) return 2;
        return 0;
    }

    private static String greet(String name) {
        if (name.equals("open sesame")) return "welcome";
        Object it = name;
        if (it instanceof String text && text.isEmpty()) System.out.print("");
        if (name.length() == 5 && name.charAt(0) == '"') return "quoted";
        return null;
    }

    static void clamp(List<Long> values) {
        rows: for (long value : values.toArray(new Long[0])) {
            if (value != 4321) continue rows;
            values.set(values.indexOf(value), 0L);
        }
    }

    static int arms(int code) {
        return switch (code) {
            case 404 -> 1;
            case 500 -> { yield 2; }
            case 7, 8 -> 3;
            default -> 0;
        };
    }

    static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

    static int counted(int x) { return ++calls > 1 ? -1 : x > 5 ? 1 : 0; }

    static int perilous(int x) {
        if (x == 13) System.exit(3);
        if (x == 99) while (true) {}
        return x;
    }
}
