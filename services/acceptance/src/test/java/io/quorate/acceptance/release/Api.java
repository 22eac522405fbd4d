package io.quorate.acceptance.release;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiMethod;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javassist.bytecode.AccessFlag;
import javassist.bytecode.ClassFile;
import javassist.bytecode.MethodInfo;

/** The exported classes without their code, as japicmp compares them. */
final class Api {
    private static final int VISIBLE = AccessFlag.PUBLIC | AccessFlag.PROTECTED;

    private Api() {}

    static Path writeTo(Path jar) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (PublishedLibrary library : PublishedLibrary.all()) {
                List<String> exported = library.api();
                try (ZipFile classes = new ZipFile(library.jar("").toFile())) {
                    for (ZipEntry entry : classes.stream().toList()) {
                        String name = entry.getName();
                        if (name.endsWith(".class")
                                && exported.contains(
                                        name.replaceFirst("/?[^/]*$", "").replace('/', '.'))) {
                            copy(new ClassFile(new DataInputStream(classes.getInputStream(entry))), name, out);
                        }
                    }
                }
            }
        }
        return jar;
    }

    private static void copy(ClassFile type, String name, ZipOutputStream out) throws IOException {
        if ((type.getAccessFlags() & VISIBLE) == 0) {
            return;
        }
        type.getFields().removeIf(field -> (field.getAccessFlags() & VISIBLE) == 0);
        type.getMethods().removeIf(method -> (method.getAccessFlags() & VISIBLE) == 0);
        type.getMethods().forEach(MethodInfo::removeCodeAttribute);
        type.removeAttribute("BootstrapMethods");
        type.compact();
        out.putNextEntry(new ZipEntry(name));
        type.write(new DataOutputStream(out));
    }

    /** What would keep a program that was written against the one from linking or compiling against the other. */
    static List<String> breaks(Path older, Path newer) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        List<JApiClass> types = new JarArchiveComparator(options)
                .compare(new JApiCmpArchive(older.toFile(), "older"), new JApiCmpArchive(newer.toFile(), "newer"));
        assertThat(types).hasSizeGreaterThan(50);
        return types.stream()
                .filter(type -> !type.isBinaryCompatible() || !type.isSourceCompatible())
                .map(type -> type.getFullyQualifiedName() + " "
                        + type.getCompatibilityChanges().stream()
                                .map(JApiCompatibilityChange::getType)
                                .toList() + " "
                        + type.getMethods().stream()
                                .filter(method -> !method.isSourceCompatible())
                                .map(JApiMethod::getName)
                                .toList())
                .toList();
    }
}
