# Names by kind. Within a kind, none is part of another, and none is also a common word.
men: >-
  James, John, Robert, Michael, David, Richard, Thomas, Daniel, Paul, Andrew, Peter, George, Steven,
  Stephen, Kevin, Brian, Edward, Simon, Martin, Matthew, Joseph, Charles, Anthony, Gary, Ian, Alan,
  Neil, Craig, Stuart, Ryan, Luke, Adam, Ben, Tom, Joe, Harry, Liam, Owen, Gareth, Sean, Patrick,
  Carlos, Ahmed, Omar, Raj, Marco, Henry, Eric, Jason, Nathan, Philip, Keith, Graham, Colin, Tony
women: >-
  Mary, Sarah, Emma, Laura, Anna, Helen, Susan, Karen, Lisa, Julia, Rachel, Claire, Emily, Hannah,
  Sophie, Rebecca, Jennifer, Jessica, Elizabeth, Margaret, Catherine, Nicola, Angela, Maria, Amy,
  Lucy, Alice, Jane, Samantha, Olivia, Linda, Fiona, Priya, Aisha, Elena, Michelle, Amanda, Theresa
surnames: >-
  Marlowe, Halston, Kendall, Ashford, Corbin, Prescott, Whitby, Bennett, Harris, Wilson, Morgan,
  Hughes, Clarke, Foster, Reynolds, Sutton, Dawson, Ellis, Palmer, Barlow, Lawson, Norris, Bradley
cities: >-
  London, Paris, Berlin, Madrid, Rome, Vienna, Dublin, Lisbon, Amsterdam, Brussels, Geneva, Milan,
  Munich, Prague, Warsaw, Moscow, Athens, Oslo, Stockholm, Copenhagen, Istanbul, Cairo, Nairobi,
  Lagos, Dubai, Delhi, Mumbai, Beijing, Shanghai, Tokyo, Seoul, Bangkok, Sydney, Melbourne
british_cities: >-
  Manchester, Birmingham, Liverpool, Leeds, Sheffield, Bristol, Newcastle, Nottingham, Leicester,
  Coventry, Bradford, Southampton, Plymouth, Norwich, Oxford, Cambridge, Brighton, Glasgow,
  Edinburgh, Aberdeen, Dundee, Inverness, Cardiff, Swansea, Newport, Wrexham, Belfast, Portsmouth
counties: >-
  Kent, Essex, Surrey, Devon, Cornwall, Dorset, Somerset, Norfolk, Suffolk, Cumbria, Lancashire,
  Hampshire, Wiltshire, Derbyshire, Lincolnshire, Shropshire, Cheshire, Powys, Gwynedd, Fife
american_cities: >-
  Chicago, Boston, Seattle, Houston, Dallas, Denver, Atlanta, Miami, Detroit, Philadelphia,
  Los Angeles, San Francisco, San Diego, Las Vegas, Nashville, Memphis, Baltimore, Minneapolis
states: >-
  California, Texas, Florida, Ohio, Michigan, Illinois, Arizona, Oregon, Nevada, Colorado, Utah,
  Alabama, Tennessee, Kentucky, Maryland, Pennsylvania, Massachusetts, Wisconsin, Alaska, Hawaii
countries: >-
  England, Scotland, Wales, France, Germany, Italy, Spain, Portugal, Belgium, Austria, Switzerland,
  Sweden, Norway, Denmark, Finland, Poland, Greece, Russia, Ukraine, Egypt, Nigeria, Kenya, Iran,
  Iraq, Syria, Israel, Afghanistan, Pakistan, India, China, Japan, Indonesia, Thailand, Vietnam,
  Australia, Canada, Mexico, Brazil, Argentina, Colombia, Peru
