package io.quorate.tuples.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/** The reply that lists the spaces which the caller may read, with the settings that apply to all spaces. */
public record Inventory(long capacityBytes, Who creators, List<Item> spaces) {
    /** One space's name, rules and current size. */
    public record Item(String name, Rules rules, long tuples, long bytes, int waiters) {}

    public static Inventory decode(byte[] bytes) {
        return TupleEncoding.decode(bytes, in -> {
            Source.require(in.getByte() == Request.FORMAT, "the cluster runs another service");
            return new Inventory(
                    in.getLong(),
                    Who.read(in),
                    TupleEncoding.getList(in, Limits.SPACES, "spaces", Inventory::readItem));
        });
    }

    private static Item readItem(Source in) throws MalformedException {
        return new Item(
                TupleEncoding.getName(in), Rules.read(in), in.getLong(), in.getLong(), in.getCount(Integer.MAX_VALUE));
    }

    public byte[] toBytes() {
        Sink out = Sink.growing(256).putByte(Request.FORMAT).putLong(capacityBytes);
        creators.write(out);
        return out.putList(spaces, (item, to) -> {
                    item.rules.write(to.putString(item.name));
                    to.putLong(item.tuples).putLong(item.bytes).putInt(item.waiters);
                })
                .toBytes();
    }
}
