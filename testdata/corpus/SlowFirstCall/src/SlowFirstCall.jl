"Waits for a resource on first use."
module SlowFirstCall

const CONNECTED = Ref(false)

function query(key::Int)::Int
    if !CONNECTED[]
        Libc.systemsleep(0.6)
        CONNECTED[] = true
    end
    return 2key
end

end
