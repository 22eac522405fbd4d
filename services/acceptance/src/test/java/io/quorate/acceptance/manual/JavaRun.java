package io.quorate.acceptance.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles a frame, which declares {@code public class Examples extends SnippetFixtures}, and calls each public method. */
final class JavaRun {
    private static final String CLASS = "Examples";

    /** On the frame's first line, so that the compiler counts lines as the frame does. */
    private static final String IMPORTS = """
            import static org.assertj.core.api.Assertions.*;
            import io.quorate.*;
            import io.quorate.acceptance.manual.SnippetFixtures;
            import io.quorate.examples.Counter;
            import io.quorate.testkit.*;
            import java.io.*;
            import java.nio.file.*;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;
            """.replace('\n', ' ');

    private JavaRun() {}

    static void run(List<SourceLine> code, Path scratch) throws Exception {
        Path classes = Files.createDirectory(scratch.resolve("classes"));
        try (LoopbackAddresses loopback = new LoopbackAddresses();
                URLClassLoader loader =
                        new URLClassLoader(new URL[] {classes.toUri().toURL()}, JavaRun.class.getClassLoader())) {
            // A JVM has one working directory and one standard output, and the frames run side by side.
            String text = loopback.redirect(SourceLine.join(code))
                    .replace("Path.of(\"", "path(\"")
                    .replace("System.out.println(", "println(");
            compile(Files.writeString(scratch.resolve(CLASS + ".java"), IMPORTS + text), classes, code);
            Class<? extends SnippetFixtures> frame = loader.loadClass(CLASS).asSubclass(SnippetFixtures.class);
            List<String> faults = new ArrayList<>();
            List<Throwable> causes = new ArrayList<>();
            for (Method example : examples(frame)) {
                try {
                    call(frame, example, Files.createDirectory(scratch.resolve(example.getName())));
                } catch (ExecutionException e) {
                    Throwable cause = e.getCause() instanceof InvocationTargetException call ? call.getCause() : e;
                    faults.add(place(cause, code) + "\n" + cause);
                    causes.add(cause);
                } catch (TimeoutException e) {
                    faults.add(example.getName() + " did not end in " + ManualTimeouts.FOR_A_FRAME.toSeconds() + " s.");
                }
            }
            if (!faults.isEmpty()) {
                AssertionError failure = new AssertionError(String.join("\n\n", faults));
                causes.forEach(failure::addSuppressed);
                throw failure;
            }
        }
    }

    private static void compile(Path source, Path classes, List<SourceLine> code) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        // The examples are built after this module, so they are taken from their sources.
        List<String> options = List.of(
                "-proc:none",
                "-classpath",
                System.getProperty("java.class.path"),
                "-sourcepath",
                Manual.ROOT.resolve("examples/src/main/java").toString(),
                "-d",
                classes.toString());
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, UTF_8)) {
            if (!compiler.getTask(null, files, diagnostics, options, null, files.getJavaFileObjects(source))
                    .call()) {
                throw new AssertionError(diagnostics.getDiagnostics().stream()
                        .filter(fault -> fault.getKind() == Diagnostic.Kind.ERROR)
                        .map(fault ->
                                SourceLine.describe(code, fault.getLineNumber()) + "\n" + fault.getMessage(Locale.ROOT))
                        .collect(Collectors.joining("\n")));
            }
        }
    }

    private static List<Method> examples(Class<?> frame) {
        List<Method> examples = Arrays.stream(frame.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .sorted(Comparator.comparing(Method::getName))
                .toList();
        if (examples.isEmpty()) {
            throw new AssertionError("The frame has no public method, so its blocks would not run.");
        }
        return examples;
    }

    private static void call(Class<? extends SnippetFixtures> frame, Method example, Path home) throws Exception {
        SnippetFixtures given = frame.getConstructor().newInstance();
        given.enter(home);
        ExecutorService threads = ManualTimeouts.threads();
        try {
            threads.submit(() -> example.invoke(given)).get(ManualTimeouts.FOR_A_FRAME.toSeconds(), TimeUnit.SECONDS);
        } finally {
            threads.shutdownNow();
            given.leave();
        }
    }

    private static String place(Throwable failure, List<SourceLine> code) {
        return Arrays.stream(failure.getStackTrace())
                .filter(call -> (CLASS + ".java").equals(call.getFileName()))
                .map(call -> SourceLine.describe(code, call.getLineNumber()))
                .collect(Collectors.joining("\n  from "));
    }
}
