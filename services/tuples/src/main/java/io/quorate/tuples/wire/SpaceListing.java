package io.quorate.tuples.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;

/** The reply that lists the spaces which the caller may read, with the settings that apply to all spaces. */
public record SpaceListing(long capacityBytes, AllowList creators, List<Item> spaces) {
    /** One space's name, rules and current size. */
    public record Item(String name, SpaceSettings rules, long tuples, long bytes, int waiters) {}

    public static SpaceListing decode(byte[] bytes) {
        return TupleEncoding.decode(bytes, in -> {
            ByteReader.require(in.getByte() == TupleRequest.FORMAT, "the cluster runs another service");
            return new SpaceListing(
                    in.getLong(),
                    AllowList.read(in),
                    TupleEncoding.getList(in, TupleLimits.SPACES, "spaces", SpaceListing::readItem));
        });
    }

    private static Item readItem(ByteReader in) throws MalformedException {
        return new Item(
                TupleEncoding.getName(in),
                SpaceSettings.read(in),
                in.getLong(),
                in.getLong(),
                in.getCount(Integer.MAX_VALUE));
    }

    public byte[] toBytes() {
        ByteWriter out = ByteWriter.growing(256).putByte(TupleRequest.FORMAT).putLong(capacityBytes);
        creators.write(out);
        return out.putList(spaces, (item, to) -> {
                    item.rules.write(to.putString(item.name));
                    to.putLong(item.tuples).putLong(item.bytes).putInt(item.waiters);
                })
                .toBytes();
    }
}
