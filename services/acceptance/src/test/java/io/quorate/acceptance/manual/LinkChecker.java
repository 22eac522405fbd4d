package io.quorate.acceptance.manual;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** Follows the relative links and images of Markdown files. */
public final class LinkChecker {
    private final Map<Path, Set<String>> anchors = new HashMap<>();

    /** Describes each link that leads nowhere. */
    public List<String> broken(Path page) throws IOException {
        List<String> broken = new ArrayList<>();
        for (Node node : within(parse(page)).toList()) {
            String target = node instanceof Link link
                    ? link.getDestination()
                    : node instanceof Image image ? image.getDestination() : null;
            if (target != null && !resolves(page, URI.create(target.replace(" ", "%20")))) {
                broken.add(
                        page.getFileName() + ":" + (node.getSourceSpans().get(0).getLineIndex() + 1) + ": " + target);
            }
        }
        return broken;
    }

    private boolean resolves(Path page, URI target) throws IOException {
        if (target.isAbsolute()) {
            return true;
        }
        Path file = target.getPath().isEmpty()
                ? page
                : page.resolveSibling(target.getPath()).normalize();
        if (!Files.exists(file)) {
            return false;
        }
        if (target.getFragment() == null || !file.toString().endsWith(".md")) {
            return true;
        }
        if (!anchors.containsKey(file)) {
            anchors.put(file, anchors(parse(file)));
        }
        return anchors.get(file).contains(target.getFragment());
    }

    /** As GitHub makes them, with a number after a heading that repeats. */
    private static Set<String> anchors(Node document) {
        Set<String> anchors = new HashSet<>();
        within(document).filter(Heading.class::isInstance).forEach(heading -> {
            String first = within(heading)
                    .map(node -> node instanceof Text text
                            ? text.getLiteral()
                            : node instanceof Code code ? code.getLiteral() : "")
                    .collect(Collectors.joining())
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-');
            String anchor = first;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = first + "-" + repeat;
            }
        });
        return anchors;
    }

    private static Node parse(Path file) throws IOException {
        return Parser.builder()
                .includeSourceSpans(IncludeSourceSpans.BLOCKS_AND_INLINES)
                .build()
                .parse(Files.readString(file));
    }

    private static Stream<Node> within(Node parent) {
        return Stream.iterate(parent.getFirstChild(), child -> child != null, Node::getNext)
                .flatMap(child -> Stream.concat(Stream.of(child), within(child)));
    }
}
