package io.quorate.cli.io;

import java.io.Console;

/** Tells whether a person at a terminal is using the command, rather than a pipe or a file. */
public final class TerminalDetector {
    private TerminalDetector() {}

    /**
     * Whether standard output is a terminal, whatever standard input is. The JVM cannot tell that, so the launcher
     * script passes it in a system property.
     */
    public static boolean printsToTerminal() {
        return Boolean.getBoolean("quorate.terminal") || isTerminal();
    }

    /** Whether standard input and standard output are both a terminal. */
    @SuppressWarnings("SystemConsoleNull")
    public // Java 17 has nothing better. From Java 22, the console is asked as well.
    static boolean isTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }
}
