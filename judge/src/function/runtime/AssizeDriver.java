package assize;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.StringTokenizer;

/** Calls one method, with the arguments on standard input, and prints its result as JSON. */
public final class AssizeDriver {
    private AssizeDriver() {}

    private static Object read(Type type, StringTokenizer words) {
        String kind = words.nextToken(), word = words.nextToken();
        if (kind.equals("s")) {
            char[] letters = new char[Integer.parseInt(word)];
            for (int index = 0; index < letters.length; index++) letters[index] = (Character) read(char.class, words);
            return new String(letters);
        }
        if (type instanceof ParameterizedType) {
            Type item = ((ParameterizedType) type).getActualTypeArguments()[0];
            List<Object> items = new ArrayList<>();
            for (int count = Integer.parseInt(word); count > 0; count--) items.add(read(item, words));
            return items;
        }
        if (kind.equals("a")) {
            Class<?> item = ((Class<?>) type).getComponentType();
            Object items = Array.newInstance(item, Integer.parseInt(word));
            for (int index = 0; index < Array.getLength(items); index++) Array.set(items, index, read(item, words));
            return items;
        }
        if (kind.equals("b")) return word.equals("1");
        if (kind.equals("c")) return (char) Integer.parseInt(word);
        if (type == double.class || type == Double.class) return Double.valueOf(word);
        if (type == float.class || type == Float.class) return Float.valueOf(word);
        if (type == long.class || type == Long.class) return Long.valueOf(word);
        if (type == short.class || type == Short.class) return Short.valueOf(word);
        if (type == byte.class || type == Byte.class) return Byte.valueOf(word);
        return Integer.valueOf(word);
    }

    private static String json(Object value) {
        if (value == null || value instanceof Boolean) return String.valueOf(value);
        if (value instanceof Number && Double.isFinite(((Number) value).doubleValue())) return value.toString();
        StringJoiner items = new StringJoiner(",", "[", "]");
        if (value instanceof Iterable) {
            for (Object item : (Iterable<?>) value) items.add(json(item));
            return items.toString();
        }
        if (value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) items.add(json(Array.get(value, index)));
            return items.toString();
        }
        // An identity hash would differ from run to run.
        String text = value.toString().replace("@".concat(Integer.toHexString(System.identityHashCode(value))), "");
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            quoted.append(letter < ' ' || letter == '"' || letter == '\\' ? String.format("\\u%04x", (int) letter) : letter);
        }
        return quoted.append('"').toString();
    }

    private static Method find(Class<?> owner, String name, String types) throws NoSuchMethodException {
        for (Method method : owner.getDeclaredMethods()) {
            StringJoiner own = new StringJoiner(",");
            for (Class<?> type : method.getParameterTypes()) own.add(type.getSimpleName());
            if (method.getName().equals(name) && own.toString().equals(types) && !method.isBridge()) return method;
        }
        throw new NoSuchMethodException(name);
    }

    private static Object instance(Class<?> owner) throws ReflectiveOperationException {
        Constructor<?> constructor = owner.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    /** Tells an instrumented program which method is about to be called. */
    private static void focus(int method) throws ReflectiveOperationException {
        try {
            Class.forName("assize.AssizeProbe").getMethod("focus", int.class).invoke(null, method);
        } catch (ClassNotFoundException notInstrumented) {
            // Nothing records the call.
        }
    }

    public static void main(String[] unused) throws Throwable {
        String[] lines = request();
        Class<?> owner = Class.forName(lines[1], true, Thread.currentThread().getContextClassLoader());
        Method method = find(owner, lines[2], lines[3]);
        method.setAccessible(true);
        StringTokenizer words = new StringTokenizer(lines[4]);
        Object[] arguments = new Object[Integer.parseInt(words.nextToken())];
        Arrays.setAll(arguments, index -> read(method.getGenericParameterTypes()[index], words));
        Object subject = Modifier.isStatic(method.getModifiers()) ? null : instance(owner), result;
        focus(Integer.parseInt(lines[0]));
        try {
            result = method.invoke(subject, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
        if (method.getReturnType() == void.class) {
            Object[] lists = Arrays.stream(arguments).filter(it -> it instanceof List || it.getClass().isArray()).toArray();
            result = lists.length == 0 ? null : lists.length == 1 ? lists[0] : lists;
        }
        System.out.write("\n\036".concat(json(result)).getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    /** The method's number, its class, its name, its parameters' types, and the arguments. */
    private static String[] request() throws IOException {
        return new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n", -1);
    }
}
