package io.quorate.acceptance.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** The code blocks of a Markdown file, in order. It depends on nothing else in this package. */
public record ManualPage(Path file, List<Block> blocks) {
    /**
     * One block.
     *
     * @param language the first word after the fence, or empty
     * @param firstLine where its text begins in the file, from 1
     */
    public record Block(String language, int firstLine, String text) {}

    public static ManualPage read(Path file) throws IOException {
        List<Block> blocks = new ArrayList<>();
        Parser.builder()
                .includeSourceSpans(IncludeSourceSpans.BLOCKS)
                .build()
                .parse(Files.readString(file))
                .accept(new AbstractVisitor() {
                    @Override
                    public void visit(FencedCodeBlock block) {
                        blocks.add(new Block(block.getInfo().split("\\s", -1)[0], line(block) + 1, block.getLiteral()));
                    }

                    @Override
                    public void visit(IndentedCodeBlock block) {
                        blocks.add(new Block("", line(block), block.getLiteral()));
                    }
                });
        return new ManualPage(file, List.copyOf(blocks));
    }

    /** The file's name without {@code .md}. */
    public String name() {
        return file.getFileName().toString().replaceFirst("\\.md$", "");
    }

    private static int line(Node node) {
        return node.getSourceSpans().get(0).getLineIndex() + 1;
    }
}
