package io.quorate.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The installations of Java beside the one that runs the tests. */
public final class JavaHomes {
    private JavaHomes() {}

    /** The newest one, with its major version. */
    public static Map.Entry<Integer, Path> newest() throws IOException {
        Path own = Path.of(System.getProperty("java.home"));
        TreeMap<Integer, Path> byRelease = new TreeMap<>();
        try (Stream<Path> homes = Files.list(own.getParent())) {
            for (Path other : homes.filter(path -> Files.isRegularFile(path.resolve("release")))
                    .toList()) {
                Matcher release =
                        Pattern.compile("JAVA_VERSION=\"(\\d+)").matcher(Files.readString(other.resolve("release")));
                if (release.find()) {
                    byRelease.put(Integer.valueOf(release.group(1)), other);
                }
            }
        }
        byRelease.put(Runtime.version().feature(), own);
        return byRelease.lastEntry();
    }
}
