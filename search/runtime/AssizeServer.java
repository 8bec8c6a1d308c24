package assize;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** Runs an instrumented program once for each request, in a new class loader. docs/coverage.md has the protocol. */
public final class AssizeServer {
    private static final int FINISHED = 0, FAILED = 1, TIMED_OUT = 2, REPLY_OUTPUT_BYTES = 1 << 16, GRACE_MILLIS = 100;
    private static final Map<String, byte[]> CLASSES = new ConcurrentHashMap<>();
    private static final String MAIN = System.getenv("ASSIZE_MAIN");
    private static final File SCRATCH = new File(System.getenv("ASSIZE_SERVE"));
    private static final ThreadGroup THREADS = new ThreadGroup("main");
    private static volatile int ending;

    private AssizeServer() {}

    /** Defines the program's classes anew, so that their static fields are fresh. */
    private static final class Loader extends ClassLoader {
        Loader() {
            super(ClassLoader.getPlatformClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("assize.")) return Class.forName(name);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : CLASSES.containsKey(name) ? findClass(name) : super.loadClass(name, resolve);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = CLASSES.computeIfAbsent(name, absent -> {
                try (InputStream file = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                    return file == null ? null : file.readAllBytes();
                } catch (IOException unreadable) {
                    return null;
                }
            });
            if (bytes == null) throw new ClassNotFoundException(name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    private static void start() {
        try {
            Method main = Class.forName(MAIN, true, Thread.currentThread().getContextClassLoader()).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        } catch (ReflectiveOperationException | LinkageError | AssizeProbe.Stop thrown) {
            ending = FAILED;
        }
    }

    /** Whether the threads that keep a program alive have all ended in time. */
    private static boolean await(long milliseconds) throws InterruptedException {
        long deadline = System.nanoTime() + milliseconds * 1_000_000;
        for (boolean waited = true; waited; ) {
            waited = false;
            Thread[] threads = new Thread[THREADS.activeCount() + 8];
            for (int count = THREADS.enumerate(threads); count-- > 0; ) {
                if (threads[count].isDaemon()) continue;
                long left = (deadline - System.nanoTime()) / 1_000_000;
                if (left <= 0) return false;
                threads[count].join(left);
                waited = true;
            }
        }
        return true;
    }

    private static void run(int milliseconds) throws InterruptedException {
        ending = FINISHED;
        AssizeProbe.stopping = false;
        AssizeProbe.exitStatus = null;
        AssizeProbe.focus(-1);
        Thread main = new Thread(THREADS, AssizeServer::start, "main");
        main.setContextClassLoader(new Loader());
        main.start();
        boolean isInTime = await(milliseconds);
        AssizeProbe.stopping = true;
        if (!isInTime) {
            THREADS.interrupt();
            await(GRACE_MILLIS);
        }
        if (AssizeProbe.exitStatus != null) ending = AssizeProbe.exitStatus == 0 ? FINISHED : FAILED;
        else if (!isInTime) ending = TIMED_OUT;
    }

    public static void main(String[] unused) throws IOException, InterruptedException {
        DataInputStream requests = new DataInputStream(System.in);
        PrintStream replies = System.out;
        File in = new File(SCRATCH, ".in"), out = new File(SCRATCH, ".out");
        RandomAccessFile input = new RandomAccessFile(in, "rw"), output = new RandomAccessFile(out, "rw");
        Properties properties = System.getProperties();
        Locale locale = Locale.getDefault();
        for (boolean isSpoilt = false; !isSpoilt; ) {
            int length = Integer.reverseBytes(requests.readInt()), milliseconds = Integer.reverseBytes(requests.readInt());
            AssizeProbe.mostHits = Integer.reverseBytes(requests.readInt());
            input.setLength(0);
            input.write(requests.readNBytes(length));
            output.setLength(0);
            // A program may close its streams, so each run has its own.
            try (FileInputStream stdin = new FileInputStream(in);
                    FileOutputStream stdout = new FileOutputStream(out, true);
                    FileOutputStream stderr = new FileOutputStream("/dev/null")) {
                AssizeProbe.streams = new FileDescriptor[] {stdin.getFD(), stdout.getFD(), stderr.getFD()};
                System.setIn(new BufferedInputStream(stdin));
                System.setOut(new PrintStream(stdout));
                System.setErr(new PrintStream(stderr));
                System.setProperties((Properties) properties.clone());
                Locale.setDefault(locale);
                run(milliseconds);
            }
            // A thread or a file left behind would be state for the next run.
            isSpoilt = THREADS.activeCount() > 0 || SCRATCH.list().length != 2;
            int printed = (int) Math.min(output.length(), REPLY_OUTPUT_BYTES), traced = AssizeProbe.TRACE.position();
            ByteBuffer reply = ByteBuffer.allocate(16 + printed + traced).order(ByteOrder.LITTLE_ENDIAN);
            reply.putInt(ending).putInt(isSpoilt ? 1 : 0).putInt(printed).putInt(traced);
            output.readFully(reply.array(), 16, printed);
            System.arraycopy(AssizeProbe.TRACE.array(), 0, reply.array(), 16 + printed, traced);
            replies.write(reply.array());
            replies.flush();
        }
    }
}
