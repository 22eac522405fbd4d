package io.quorate.acceptance.release;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A module that others depend on, as the bill of materials lists it. */
record PublishedLibrary(String name) {
    static List<PublishedLibrary> all() throws IOException {
        return Pattern.compile("<dependency>\\s*<groupId>io.quorate</groupId>\\s*<artifactId>quorate-(\\w+)<")
                .matcher(Files.readString(Shell.CHECKOUT.resolve("services/bom/pom.xml")))
                .results()
                .map(entry -> new PublishedLibrary(entry.group(1)))
                .toList();
    }

    Path folder() {
        return Shell.CHECKOUT.resolve(Set.of("core", "durability").contains(name) ? name : "services/" + name);
    }

    Path jar(String suffix) {
        return folder().resolve("target/quorate-" + name + "-" + Shell.VERSION + suffix + ".jar");
    }

    /** The packages that it exports to all. */
    List<String> api() {
        return ModuleFinder.of(jar("")).findAll().iterator().next().descriptor().exports().stream()
                .filter(export -> !export.isQualified())
                .map(ModuleDescriptor.Exports::source)
                .toList();
    }
}
