package io.quorate.acceptance.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Where the pages and their frames are. Frames are read from the sources, since a build keeps deleted resources. */
final class Manual {
    static final Path ROOT = Stream.iterate(Path.of("").toAbsolutePath(), path -> path != null, Path::getParent)
            .filter(path -> Files.exists(path.resolve("scripts/quorate")))
            .findFirst()
            .orElseThrow();

    static final Path RESOURCES = ROOT.resolve("services/acceptance/src/test/resources/manual");
    static final Path FRAMES = RESOURCES.resolve("frames");

    private Manual() {}

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md")),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }
}
