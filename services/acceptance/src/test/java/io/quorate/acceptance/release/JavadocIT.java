package io.quorate.acceptance.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class JavadocIT {
    @Test
    void everyExportedTypeAndMethodHasAComment() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (PublishedLibrary library : PublishedLibrary.all()) {
            for (String exported : library.api()) {
                try (Stream<Path> files =
                        Files.list(library.folder().resolve("src/main/java/" + exported.replace('.', '/')))) {
                    files.filter(Files::isRegularFile).forEach(sources::add);
                }
            }
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<String> bare = new ArrayList<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
            JavacTask task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                unit.getTypeDecls()
                        .forEach(type ->
                                inspect(Trees.instance(task), new TreePath(new TreePath(unit), type), "", false, bare));
            }
        }
        assertThat(sources).hasSizeGreaterThan(50);
        assertThat(bare).isEmpty();
    }

    private static void inspect(Trees trees, TreePath path, String owner, boolean inInterface, List<String> bare) {
        if (path.getLeaf() instanceof ClassTree type && isVisible(type.getModifiers(), inInterface)) {
            String name = owner + type.getSimpleName();
            if (trees.getDocComment(path) == null) {
                bare.add(name);
            }
            type.getMembers()
                    .forEach(member -> inspect(
                            trees,
                            new TreePath(path, member),
                            name + ".",
                            type.getKind() == Tree.Kind.INTERFACE,
                            bare));
        } else if (path.getLeaf() instanceof MethodTree method
                && isVisible(method.getModifiers(), inInterface)
                && !method.getModifiers().toString().contains("@Override")
                && trees.getDocComment(path) == null) {
            bare.add(owner + method.getName());
        }
    }

    private static boolean isVisible(ModifiersTree modifiers, boolean inInterface) {
        Set<Modifier> flags = modifiers.getFlags();
        return flags.contains(Modifier.PUBLIC)
                || flags.contains(Modifier.PROTECTED)
                || (inInterface && !flags.contains(Modifier.PRIVATE));
    }
}
