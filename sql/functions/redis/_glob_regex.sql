-- A Redis pattern as an expression that matches names in hex, since they can be any bytes.
create or replace function justpg._glob_regex(pattern bytea)
returns text language plpgsql immutable as $$
declare
  size constant integer := length(justpg._valid_key('pattern', pattern));
  regex text := '^';
  n integer := 0;
  byte integer;
  negated boolean;
  class int4multirange;
begin
  while n < size loop
    byte := get_byte(pattern, n);
    n := n + 1;
    if byte = ascii('*') then
      regex := regex || case when right(regex, 1) = '*' then '' else '(?:..)*' end;
    elsif byte = ascii('?') then
      regex := regex || '..';
    elsif byte = ascii('[') then
      negated := substr(pattern, n + 1, 1) = '^';
      n := n + negated::integer;
      class := '{}';
      while n < size loop
        byte := get_byte(pattern, n);
        n := n + 1;
        exit when byte = ascii(']');
        if byte = ascii(e'\\') and n < size then
          byte := get_byte(pattern, n);
          n := n + 1;
        elsif n + 1 < size and substr(pattern, n + 1, 1) = '-' then
          class := class + multirange(int4range(least(byte, get_byte(pattern, n + 1)), greatest(byte, get_byte(pattern, n + 1)), '[]'));
          n := n + 2;
        end if;
        class := class + multirange(int4range(byte, byte + 1));
      end loop;
      -- No name has an "x" in hex, so an empty class matches nothing.
      regex := regex || (select '(?:' || coalesce(string_agg(high || '[' || lows || ']', '|'), 'x') || ')'
                         from (select to_hex(b / 16), string_agg(to_hex(b % 16), '') from generate_series(0, 255) b
                               where class @> b <> negated group by 1) nibbles(high, lows));
    else
      if byte = ascii(e'\\') and n < size then
        byte := get_byte(pattern, n);
        n := n + 1;
      end if;
      regex := regex || lpad(to_hex(byte), 2, '0');
    end if;
  end loop;
  return regex || '$';
end $$;
