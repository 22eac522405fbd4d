package io.quorate.acceptance.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Service;
import io.quorate.testkit.LocalCluster;
import io.quorate.testkit.SoloCluster;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What a Java frame builds on. Each of its public methods gets a new instance and an empty directory. */
public abstract class SnippetFixtures {
    /** What the page has given to {@code System.out.println}. */
    protected final List<String> printed = new ArrayList<>();

    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
    private Path home;

    /** Stands in for the page's {@code Path.of}. */
    protected final Path path(String first, String... more) {
        return Path.of(home.resolve("./" + first).normalize().toString(), more);
    }

    protected final void println(Object line) {
        printed.add(String.valueOf(line));
    }

    /** Describes a cluster in {@code cluster/}. It has one replica, since few examples can tell that from four. */
    protected final LocalCluster.Builder describe(Supplier<? extends Service> services) {
        return LocalCluster.builder(services).replicas(1).directory(path("cluster"));
    }

    protected final LocalCluster cluster(Supplier<? extends Service> services) {
        return closing(describe(services).start());
    }

    protected final <S extends Service> SoloCluster<S> solo(Supplier<S> services) {
        return closing(SoloCluster.of(services));
    }

    /** Has this closed when the method ends, or is given up on. */
    protected final <T extends AutoCloseable> T closing(T resource) {
        open.push(resource);
        return resource;
    }

    protected static void await(String what, BooleanSupplier condition) throws InterruptedException {
        ManualTimeouts.await(what, condition);
    }

    protected static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    protected static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    /** An excerpt shows only methods that the real interface has, and all that an implementation must write. */
    protected static void assertExcerpt(Class<?> excerpt, Class<?> real) {
        assertThat(signatures(excerpt, method -> true))
                .isSubsetOf(signatures(real, method -> true))
                .containsAll(signatures(real, method -> Modifier.isAbstract(method.getModifiers())));
    }

    final void enter(Path directory) {
        home = directory;
    }

    final void leave() throws Exception {
        AutoCloseable last = open.poll();
        if (last != null) {
            try {
                last.close();
            } finally {
                leave();
            }
        }
    }

    private static List<String> signatures(Class<?> type, Predicate<Method> wanted) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(wanted)
                .map(method -> method.toGenericString().replace(type.getName() + ".", ""))
                .toList();
    }
}
