package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * H2 loads table engines and functions by name, and on the module path it can use them only if their package is
 * exported to it. The other tests run on the class path, where a missing export goes unnoticed.
 */
class ExportsToH2Test {
    private static final Path SOURCES = Path.of("src/main/java");
    private static final Pattern NAMED_CLASS = Pattern.compile("(\\w+)\\s*\\.class\\s*\\.getName\\(\\)");
    private static final Pattern EXPORT_TO_H2 =
            Pattern.compile("(?m)^\\s*exports\\s+([\\w.]+)\\s+to\\s[^;]*\\bcom\\.h2database\\b");

    @Test
    void exactlyThePackagesOfTheClassesThatH2LoadsByNameAreExportedToIt() throws IOException {
        Map<String, String> packages = packagesOfNamedClasses();

        assertThat(packages)
                .containsKeys(
                        "DeterministicTableEngine",
                        "MeteredDeterministicFunctions",
                        "PortableTableEngine",
                        "LetterCaseFunctions");
        assertThat(find(EXPORT_TO_H2, SOURCES.resolve("module-info.java")))
                .as("the exports to H2, which loads %s", packages.keySet())
                .hasSameElementsAs(packages.values());
    }

    /** Finds this module's classes whose name its code takes, which it does only to give that name to H2. */
    private static Map<String, String> packagesOfNamedClasses() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(SOURCES)) {
            files = all.filter(file -> file.toString().endsWith(".java")).toList();
        }
        Map<String, String> packages = new HashMap<>();
        for (Path file : files) {
            for (String name : find(NAMED_CLASS, file)) {
                files.stream()
                        .filter(source -> source.endsWith(name + ".java"))
                        .forEach(source -> packages.put(name, packageOf(source)));
            }
        }
        return packages;
    }

    private static String packageOf(Path source) {
        return SOURCES.relativize(source.getParent())
                .toString()
                .replace(source.getFileSystem().getSeparator(), ".");
    }

    private static List<String> find(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
