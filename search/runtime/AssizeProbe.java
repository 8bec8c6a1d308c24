package assize;

import java.io.FileDescriptor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Records the trace of an instrumented program. docs/coverage.md has the format. */
public final class AssizeProbe {
    private static final int NOT_TAKEN = 0, TAKEN = 1, MARK = 2, WHOLE = 3, REAL = 4, TEXT = 5;
    private static final int MOST_VALUES = 200, SITES = 1 << 16, TRACE_BYTES = 1 << 20, TEXT_BYTES = 64;

    /** Unwinds a program that has called `System.exit`, or has run out of time. */
    static final class Stop extends Error {
        private static final long serialVersionUID = 1;
    }

    static final ByteBuffer TRACE = ByteBuffer.allocate(TRACE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    static volatile boolean stopping;
    /** Set by the server: what stands in for standard input, output and error. */
    static FileDescriptor[] streams;
    static Integer exitStatus;
    static int mostHits;
    private static final short[] HITS = new short[2 * SITES];
    private static int lastSite, focused = -1, depth;

    private AssizeProbe() {}

    /** The trace starts again, and from here on leaves out the decisions of the function's calls to itself. */
    public static synchronized void focus(int function) {
        Arrays.fill(HITS, 0, 2 * lastSite + 2, (short) 0);
        TRACE.clear();
        focused = function;
        depth = 0;
    }

    public static void enter(int function) {
        if (function == focused) depth++;
    }

    public static void leave(int function) {
        if (function == focused) depth--;
    }

    private static boolean wants(int site, int kind) {
        if (stopping) throw new Stop();
        int hits = HITS[2 * site + (kind == TAKEN ? 1 : 0)];
        return hits < mostHits && (kind > MARK ? hits < MOST_VALUES : depth <= 1);
    }

    private static synchronized void write(int site, int kind, long number, byte[] text) {
        HITS[2 * site + (kind == TAKEN ? 1 : 0)]++;
        lastSite = Math.max(lastSite, site);
        if (TRACE.remaining() < 5 + TEXT_BYTES) return;
        TRACE.putInt(site << 3 | kind);
        if (kind == TEXT) TRACE.put((byte) number).put(text, 0, (int) number);
        else if (kind > MARK) TRACE.putLong(number);
    }

    public static boolean decide(int site, boolean taken) {
        if (wants(site, taken ? TAKEN : NOT_TAKEN)) write(site, taken ? TAKEN : NOT_TAKEN, 0, null);
        return taken;
    }

    public static void mark(int site) {
        if (wants(site, MARK)) write(site, MARK, 0, null);
    }

    public static <T> T select(int site, T subject) {
        mark(site);
        return subject;
    }

    public static int select(int site, int subject) { return select(site, Integer.valueOf(subject)); }
    public static char select(int site, char subject) { return select(site, Character.valueOf(subject)); }

    // One for each type, so that an operand keeps its own, and the operator that follows its meaning.
    public static long tap(int site, long value) {
        if (wants(site, WHOLE)) write(site, WHOLE, value, null);
        return value;
    }

    public static double tap(int site, double value) {
        if (wants(site, REAL)) write(site, REAL, Double.doubleToRawLongBits(value), null);
        return value;
    }

    public static int tap(int site, int value) { return (int) tap(site, (long) value); }
    public static short tap(int site, short value) { return (short) tap(site, (long) value); }
    public static byte tap(int site, byte value) { return (byte) tap(site, (long) value); }
    public static char tap(int site, char value) { return (char) tap(site, (long) value); }
    public static float tap(int site, float value) { return (float) tap(site, (double) value); }
    public static boolean tap(int site, boolean value) { return tap(site, value ? 1L : 0L) != 0; }

    public static <T> T tap(int site, T value) {
        if (value instanceof Double || value instanceof Float) tap(site, ((Number) value).doubleValue());
        else if (value instanceof Long || value instanceof Integer) tap(site, ((Number) value).longValue());
        else if (value instanceof Character) tap(site, ((Character) value).charValue());
        else if (value instanceof Boolean) tap(site, ((Boolean) value).booleanValue());
        else if (value instanceof String && wants(site, TEXT)) {
            String text = (String) value;
            byte[] bytes = text.substring(0, Math.min(text.length(), TEXT_BYTES)).getBytes(StandardCharsets.UTF_8);
            write(site, TEXT, Math.min(bytes.length, TEXT_BYTES), bytes);
        }
        return value;
    }

    /** Wraps the argument of `System.exit`, which would end the server. */
    public static int exit(int status) {
        if (streams == null) return status;
        exitStatus = status;
        stopping = true;
        throw new Stop();
    }

    /** Wraps `FileDescriptor.in` and its like, which would be the server's own. */
    public static FileDescriptor stream(FileDescriptor standard) {
        if (streams == null) return standard;
        return streams[standard == FileDescriptor.in ? 0 : standard == FileDescriptor.out ? 1 : 2];
    }
}
