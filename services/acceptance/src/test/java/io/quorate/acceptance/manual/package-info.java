/**
 * Runs the code in README.md and docs/*.md as it stands.
 *
 * <p>The page {@code NAME.md} has up to two frames in {@code src/test/resources/manual/frames}: {@code NAME.sh} for its
 * {@code sh} and {@code console} blocks, and {@code NAME.java} for its Java. A frame sets up what the prose takes as
 * given, names the blocks in the {@code ManualFrame directives} that splice them in, and checks
 * what they did. {@code -Dmanual.page=NAME} runs one page, and {@code -Dmanual.thorough} adds the blocks that take
 * too many JVMs for every build.
 *
 * <p>It reaches the command's internals only through {@link io.quorate.acceptance.EmbeddedCommand}.
 */
package io.quorate.acceptance.manual;
