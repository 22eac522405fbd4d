package io.quorate.tuples.wire;

import java.util.List;

/** Every space, and the administrator's settings. */
public record Inventory(long capacityBytes, Who creators, List<Item> spaces) {
    /** One space. */
    public record Item(String name, Rules rules, long tuples, long bytes, int waiters) {}

    public static Inventory decode(byte[] bytes) {
        return Reader.whole(bytes, in -> {
            Reader.require(in.getByte() == Request.FORMAT, "the cluster runs another service");
            return new Inventory(in.getLong(), Who.read(in), in.getList(Limits.SPACES, "spaces", Inventory::readItem));
        });
    }

    private static Item readItem(Reader in) {
        return new Item(in.getName(), Rules.read(in), in.getLong(), in.getLong(), in.getCount(Integer.MAX_VALUE));
    }

    public byte[] toBytes() {
        Writer out = new Writer(256).putByte(Request.FORMAT).putLong(capacityBytes);
        creators.write(out);
        return out.putList(spaces, (item, to) -> {
                    item.rules.write(to.putText(item.name));
                    to.putLong(item.tuples).putLong(item.bytes).putInt(item.waiters);
                })
                .toBytes();
    }
}
