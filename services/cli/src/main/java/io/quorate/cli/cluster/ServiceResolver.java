package io.quorate.cli.cluster;

import io.quorate.Service;
import io.quorate.benchmarks.EchoService;
import io.quorate.cli.io.CommandFailure;
import io.quorate.kv.KeyValueStore;
import io.quorate.tuples.service.TupleSpaceService;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the service that the settings {@code service} and {@code service.classpath} name: a bundled one, or a user's
 * class, which is loaded from that class path.
 */
public final class ServiceResolver {
    public static final String SERVICE = "service";
    public static final String CLASSPATH = "service.classpath";
    static final String DEFAULT = "kv";

    private ServiceResolver() {}

    /** The names that completion offers. */
    static final class Bundled implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return List.of(DEFAULT, "tuples", "sql", "echo").iterator();
        }
    }

    /**
     * Returns a supplier of the service. It checks that the class exists but runs none of its code, so it also serves
     * to check settings.
     *
     * @param settings gives a setting's value, or an empty string if it has none
     * @param base the directory from which relative paths start
     */
    public static Supplier<Service> find(UnaryOperator<String> settings, Path base) throws IOException {
        String name = settings.apply(SERVICE).isEmpty() ? DEFAULT : settings.apply(SERVICE);
        String classPath = settings.apply(CLASSPATH);
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "kv" -> KeyValueStore::new;
            case "echo" -> EchoService::new;
            case "tuples" -> tuples(loader(entries(classPath, base)));
            case "sql" -> SqlServiceSettings.service(settings, base);
            default -> load(name, entries(classPath, base));
        };
    }

    /** The entries of a class path, absolute, with {@code DIR/*} standing for the jars in DIR as it does for java. */
    static List<Path> entries(String classPath, Path base) throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            Path path = base.toAbsolutePath().resolve(entry).normalize();
            if (path.endsWith("*")) {
                try (Stream<Path> files = Files.list(path.resolveSibling(""))) {
                    files.filter(file -> file.toString().endsWith(".jar"))
                            .sorted()
                            .forEach(entries::add);
                }
            } else if (!Files.exists(path)) {
                throw CommandFailure.invalid("The service's class path names " + path + ", which does not exist.");
            } else if (!entry.isEmpty()) {
                entries.add(path);
            }
        }
        return entries;
    }

    /** Makes every entry of a class path absolute, so that it works from any directory. */
    public static String absolute(String classPath) throws IOException {
        return entries(classPath, Path.of("")).stream()
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static Supplier<Service> tuples(ClassLoader loader) {
        return () -> {
            try {
                return TupleSpaceService.load(loader);
            } catch (ServiceConfigurationError | LinkageError e) {
                throw new CommandFailure(
                        CommandFailure.Kind.INVALID, "A policy or trigger cannot be loaded: " + e.getMessage(), e);
            }
        };
    }

    private static ClassLoader loader(List<Path> classPath) throws IOException {
        URL[] urls = new URL[classPath.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = classPath.get(i).toUri().toURL();
        }
        // Never closed: the service loads classes for as long as the process lives.
        return new URLClassLoader(urls, ServiceResolver.class.getClassLoader());
    }

    private static Supplier<Service> load(String name, List<Path> classPath) throws IOException {
        ClassLoader loader = loader(classPath);
        Constructor<? extends Service> constructor;
        try {
            constructor =
                    Class.forName(name, false, loader).asSubclass(Service.class).getConstructor();
        } catch (ClassNotFoundException e) {
            throw CommandFailure.invalid(
                    "The service '" + name + "' is neither kv, tuples, sql, echo nor a class on the class path "
                            + classPath + ", which --classpath gives.");
        } catch (ClassCastException | NoSuchMethodException e) {
            throw CommandFailure.invalid("The class " + name
                    + " must be public, implement io.quorate.Service and have a public constructor without arguments.");
        } catch (LinkageError e) {
            throw new CommandFailure(CommandFailure.Kind.INVALID, "The class " + name + " cannot be loaded: " + e, e);
        }
        return () -> {
            try {
                Thread.currentThread().setContextClassLoader(loader);
                return constructor.newInstance();
            } catch (ReflectiveOperationException | LinkageError e) {
                Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
                throw new CommandFailure(
                        CommandFailure.Kind.INVALID, "The service " + name + " cannot be made: " + cause, e);
            }
        };
    }
}
