package io.quorate.message;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.util.List;

/**
 * The part of a replica's status report that covers its memory and agreed time.
 *
 * @param usedBytes how much memory the service says that it uses
 * @param budgetBytes the service's budget, or 0 until a heap is agreed
 * @param heapBytes this replica's own heap
 * @param agreedHeapBytes the agreed heap, or 0 until there is one
 * @param leadMillis how far agreed time is ahead of the date
 * @param skippedMillis how much agreed time has passed in shutdowns and forward jumps of the clocks
 * @param warnings for the operator, each a whole sentence
 */
public record MemoryAndClockStatus(
        long usedBytes,
        long budgetBytes,
        long heapBytes,
        long agreedHeapBytes,
        long leadMillis,
        long skippedMillis,
        List<String> warnings)
        implements Encodable {
    /** The status of a replica that holds no state yet. */
    public static final MemoryAndClockStatus UNKNOWN = new MemoryAndClockStatus(0, 0, 0, 0, 0, 0, List.of());

    private static final int MOST_WARNINGS = 16;
    private static final int WARNING_BYTES = 1024;

    static MemoryAndClockStatus decode(ByteReader reader) throws MalformedException {
        return new MemoryAndClockStatus(
                reader.getNatural(),
                reader.getNatural(),
                reader.getNatural(),
                reader.getNatural(),
                reader.getNatural(),
                reader.getNatural(),
                reader.getList(MOST_WARNINGS, warning -> warning.getString(WARNING_BYTES)));
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(usedBytes).putLong(budgetBytes).putLong(heapBytes).putLong(agreedHeapBytes);
        writer.putLong(leadMillis).putLong(skippedMillis).putInt(warnings.size());
        warnings.forEach(writer::putString);
    }
}
