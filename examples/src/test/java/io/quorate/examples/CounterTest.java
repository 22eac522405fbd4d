package io.quorate.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.scratch.FreePorts;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CounterTest {
    @Test
    void eachRunCountsOnFromTheLast(@TempDir Path scratch) {
        int port = FreePorts.run(40);
        String[] args = {scratch.resolve("cluster").toString(), Integer.toString(port)};
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Counter.main(args);
            Counter.main(args);
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines()).containsExactly("1", "2");
    }
}
